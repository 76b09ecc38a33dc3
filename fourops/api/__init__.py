"""The library's functions, which take plain values. `fourops` exports them."""
