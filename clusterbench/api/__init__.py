"""What Python programs call, and the commands too. It prints nothing but progress."""
