import shutil
import ssl
import subprocess

import pytest
import ucimlrepo

from clusterbench.datasets import download
from clusterbench.datasets.uci import load_uci
from clusterbench.errors import InputError, UnavailableError
from clusterbench.experiment.config.dataset_entry import DatasetSpec
from clusterbench.experiment.data import fetch
from tests.datasets.fake_uci import FakeUci, api_path, csv_path, description

CSV = "id,x,y,note,class\n1,1,2.5,ok,NA\n2,3,4,ok,None\n3,5,6,odd,NA\n"
ROLES = {"id": "ID", "x": "Feature", "y": "Feature", "note": "Other", "class": "Target"}
TYPED_CSV = "size,region,flag,smokes,price\n1.5,1,0,no,10\n2.5,2,1,yes,20\n3.5,1,1,no,10\n"
TYPES = {
    "size": "Continuous",
    "region": "Categorical",
    "flag": "Binary",
    "smokes": "Binary",
    "price": "Continuous",
}
TYPED_ROLES = dict.fromkeys(TYPES, "Feature") | {"price": "Target"}
API, DATA = api_path(42), csv_path(42)


@pytest.fixture(autouse=True)
def table(uci):
    uci.serve_table(42, CSV, ROLES)


def failure(folder):
    with pytest.raises(UnavailableError) as caught:
        load_uci(42, folder)
    return str(caught.value)


def cut_short(handler):
    handler.send(b"id,x", announced=100)


def cut_between_chunks(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nid,x\r\n")


def hang_up(_):
    pass


def stall(handler):
    handler.server.closing.wait()


def stall_in_the_body(handler):
    cut_short(handler)
    stall(handler)


def test_roles_decide_the_columns_and_the_download_is_cached(tmp_path, uci):
    api = ucimlrepo.fetch.API_BASE_URL
    for _ in range(2):
        data = load_uci(42, tmp_path).dataset
        assert data.features.tolist() == [[1, 2.5], [3, 4], [5, 6]]
        assert data.feature_names == ("x", "y")
        assert data.classes.tolist() == ["NA", "None", "NA"]
    assert uci.requests == [API, DATA]
    assert api == ucimlrepo.fetch.API_BASE_URL


def test_label_and_drop(tmp_path):
    assert load_uci(42, tmp_path, label="note").dataset.classes[2] == "odd"
    assert load_uci(42, tmp_path, label="x").dataset.feature_names == ("y",)
    data = load_uci(42, tmp_path, drop=["y", "class"]).dataset
    assert (data.feature_names, data.classes) == (("x",), None)


def test_declared_types_win_over_the_values(tmp_path, uci):
    uci.serve(API, description(42, TYPED_ROLES, TYPES))
    uci.serve(DATA, TYPED_CSV.encode())
    reading = load_uci(42, tmp_path)
    assert (reading.dataset.feature_names, reading.dataset.classes) == (("size", "flag"), None)
    assert reading.left_out == {
        "region": "UCI declares it as Categorical",
        "smokes": "UCI declares it as Binary",
        "price": "UCI marks it as a continuous target",
    }
    assert load_uci(42, tmp_path, label="region").dataset.n_classes == 2


@pytest.mark.parametrize(
    ("csv", "roles", "options", "message"),
    [
        (CSV.replace(",4,", ",,"), ROLES, {}, "column 'y', row 2: the value is missing"),
        (CSV.replace(",6,", ",6o,"), ROLES, {}, "column 'y', row 3: '6o' is not a finite"),
        (CSV.replace(",6,", ",inf,"), ROLES, {}, "column 'y', row 3: 'inf' is not a finite"),
        (CSV.replace("None", ""), ROLES, {}, "column 'class', row 2: the value is missing"),
        (CSV, ROLES | {"note": "Feature"}, {}, "column 'note', row 1: 'ok'"),
        (CSV, ROLES | {"note": "Target"}, {}, "several targets"),
        (CSV, ROLES, {"label": "clas"}, "did you mean 'class'"),
        (CSV, ROLES, {"drop": ["notes"]}, "did you mean 'note'"),
        (CSV, ROLES, {"drop": ["x", "y"]}, "no feature columns.*name them in 'columns'"),
        (CSV, ROLES, {"columns": ["xx"]}, "did you mean 'x'"),
        (CSV, ROLES, {"columns": ["x"], "drop": ["x"]}, "'x' is in 'columns', but also in 'drop'"),
        (CSV, ROLES, {"columns": ["note"]}, "column 'note', row 1: 'ok'"),
    ],
)
def test_unusable_columns_are_named(csv, roles, options, message, tmp_path, uci):
    uci.serve_table(42, csv, roles)
    with pytest.raises(InputError, match=message):
        load_uci(42, tmp_path, **options)


@pytest.mark.parametrize(
    ("path", "reply", "cause", "tries"),
    [
        (API, 404, "HTTP 404", 1),
        (API, 502, "HTTP 502", 3),
        (API, hang_up, "without response", 3),
        (API, cut_short, "cut short", 3),
        (API, b'{"status": 404, "message": "No such id"}', "No such id", 1),
        (API, b"<html>Back soon", "not JSON", 1),
        (API, b"[]", "lacks 'status'", 1),
        (API, description(42, ROLES, data_url=None), "does not offer it for import", 1),
        (API, description(42, ROLES, data_url="data.csv"), "not an http or https address", 1),
        (API, description(42, ROLES, without="variables"), "lacks an entry: 'variables'", 1),
        (API, description(42, ROLES, variables=None), "malformed", 1),
        (API, description(42, {"depth": "Feature"}), "depth", 1),
        (API, description(42, {"x": "Villain"}), "Role must be one of", 1),
        (DATA, 404, "data.csv: HTTP 404", 1),
        (DATA, 503, "data.csv: HTTP 503", 3),
        (DATA, cut_short, "4 bytes read, 96 more expected", 3),
        (DATA, cut_between_chunks, "cut short", 3),
        (DATA, b"", "the CSV has no rows", 1),
        (DATA, b"id,x,y,note,class\n", "the CSV has no rows", 1),
        (DATA, b'id,x\n1,"2', "malformed", 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_failures_name_their_cause_and_cache_nothing(path, reply, cause, tries, tmp_path, uci):
    uci.serve(path, reply)
    message = failure(tmp_path)
    assert cause in message
    assert f"data.csv in {tmp_path / 'uci' / '42'}" in message
    assert uci.requests.count(path) == tries
    assert list(tmp_path.iterdir()) == []


def test_columns_in_a_config_override_the_declared_types(tmp_path, uci):
    uci.serve(API, description(42, TYPED_ROLES, TYPES))
    uci.serve(DATA, TYPED_CSV.encode())
    data = fetch(DatasetSpec(uci=42, columns=["region", "price"]), tmp_path)
    assert data.features.tolist() == [[1, 10], [2, 20], [1, 10]]


def test_a_redirect_is_followed(tmp_path, uci):
    def redirect(handler):
        handler.wfile.write(b"HTTP/1.0 302 Found\r\nLocation: /moved.csv\r\n\r\n")

    uci.serve(DATA, redirect)
    uci.serve("/moved.csv", CSV.encode())
    assert len(load_uci(42, tmp_path).dataset.features) == 3


def test_a_proxy_is_used(tmp_path, uci, monkeypatch):
    uci.replies = {uci.url + path: replies for path, replies in uci.replies.items()}
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", uci.url)
    load_uci(42, tmp_path)
    assert uci.requests == [uci.url + API, uci.url + DATA]  # only a proxy gets whole addresses


def test_passing_faults_are_retried(tmp_path, uci):
    uci.serve(DATA, 502, cut_short, CSV.encode())
    assert len(load_uci(42, tmp_path).dataset.features) == 3


@pytest.mark.parametrize(("path", "reply"), [(API, stall), (DATA, stall_in_the_body)])
def test_a_silent_server_times_out(path, reply, tmp_path, uci, monkeypatch):
    monkeypatch.setenv("CLUSTERBENCH_TIMEOUT", "0.1")
    uci.serve(path, reply)
    assert "timed out after 0.1 s" in failure(tmp_path)


def test_a_trickle_ends(tmp_path, uci, monkeypatch):
    def trickle(handler):
        handler.send(b"")
        while not handler.server.closing.wait(0.01):
            handler.wfile.write(b" ")

    monkeypatch.setattr(download, "TIMEOUTS_PER_FILE", 0.005)
    uci.serve(API, trickle)
    assert "still not complete" in failure(tmp_path)


@pytest.mark.parametrize(("size", "announced"), [(10, 10**12), (2000, None)])
def test_the_size_limit(size, announced, tmp_path, uci, monkeypatch):
    monkeypatch.setattr(download, "MAX_BYTES", 1000)
    uci.serve(DATA, lambda handler: handler.send(bytes(size), announced))
    assert "limit of 1,000 bytes" in failure(tmp_path)


@pytest.mark.parametrize("request_number", [1, 2])
def test_a_server_that_is_down(request_number, tmp_path, uci, monkeypatch):
    with FakeUci() as gone:
        pass
    if request_number == 1:
        monkeypatch.setenv("CLUSTERBENCH_MIRROR", gone.url)
    else:
        uci.serve(API, description(42, ROLES, data_url=f"{gone.url}/data.csv"))
    assert "the connection failed" in failure(tmp_path)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_an_untrusted_certificate(tmp_path, uci, monkeypatch):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=toy -keyout key -out certificate"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate", tmp_path / "key")

    def accept():
        connection, address = uci.socket.accept()
        return context.wrap_socket(connection, server_side=True), address

    monkeypatch.setattr(uci, "get_request", accept)
    monkeypatch.setenv("CLUSTERBENCH_MIRROR", uci.url.replace("http", "https"))
    assert "certificate is not trusted" in failure(tmp_path)


def test_a_damaged_cache_is_named_and_kept(tmp_path, capsys):
    load_uci(42, tmp_path)
    csv = tmp_path / "uci" / "42" / "data.csv"
    csv.write_text("spoilt")
    assert len(load_uci(42, tmp_path).dataset.features) == 3
    assert f"{csv.parent} is damaged" in capsys.readouterr().err
    assert csv.read_text() == "spoilt"


def test_a_mirror_may_have_a_path(tmp_path, uci, monkeypatch):
    uci.replies = {f"/copy{path}": replies for path, replies in uci.replies.items()}
    monkeypatch.setenv("CLUSTERBENCH_MIRROR", f"{uci.url}/copy/")
    load_uci(42, tmp_path)
    assert uci.requests == [f"/copy{API}", f"/copy{DATA}"]


@pytest.mark.parametrize(
    ("name", "value"),
    [("MIRROR", "127.0.0.1"), ("TIMEOUT", "soon"), ("TIMEOUT", "0"), ("TIMEOUT", "nan")],
)
def test_bad_settings(name, value, tmp_path, monkeypatch):
    monkeypatch.setenv(f"CLUSTERBENCH_{name}", value)
    with pytest.raises(InputError, match=f"CLUSTERBENCH_{name} must"):
        load_uci(42, tmp_path)
