"""Load cells: how a wrench or contacts are shared among them."""
