const collator = new Intl.Collator("en", { numeric: true });
const NEXT_ORDER = { none: "ascending", ascending: "descending", descending: "none" };

// Numbers go by their values, since "9 ms" is less than "2 s". Gaps come last in both orders.
function sortedRows(rows, header, order) {
  const sign = order === "ascending" ? 1 : -1;
  const cell = (row) => row.cells[header.cellIndex];
  if (!header.classList.contains("number")) {
    return [...rows].sort((a, b) => sign * collator.compare(cell(a).textContent, cell(b).textContent));
  }
  const value = (row) => Number(cell(row).dataset.value);
  return [...rows].sort((a, b) => isNaN(value(a)) - isNaN(value(b)) || sign * (value(a) - value(b)) || 0);
}

function makeSortable(table) {
  const body = table.tBodies[0];
  if (!body || body.rows.length < 2) return;
  const rows = [...body.rows];
  const headers = [...table.tHead.rows[0].cells];
  for (const header of headers) {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    header.append(button);
    header.addEventListener("click", () => {
      const order = NEXT_ORDER[header.getAttribute("aria-sort") ?? "none"];
      for (const other of headers) other.removeAttribute("aria-sort");
      if (order !== "none") header.setAttribute("aria-sort", order);
      table.classList.toggle("sorted", order !== "none");
      body.append(...(order === "none" ? rows : sortedRows(rows, header, order)));
    });
  }
}

function showScrolling(frame) {
  const box = frame.firstElementChild;
  const update = () => {
    frame.classList.toggle("more-left", box.scrollLeft > 0);
    frame.classList.toggle("more-right", box.scrollLeft + box.clientWidth < box.scrollWidth - 1);
    // Each column of row names sticks beside the one before it.
    let left = 0;
    box.querySelectorAll("th.key").forEach((key, index) => {
      frame.style.setProperty(`--left-${index + 1}`, `${left}px`);
      left += key.getBoundingClientRect().width;
    });
  };
  box.addEventListener("scroll", update);
  new ResizeObserver(update).observe(box);
}

document.querySelectorAll("table").forEach(makeSortable);
document.querySelectorAll(".frame").forEach(showScrolling);
