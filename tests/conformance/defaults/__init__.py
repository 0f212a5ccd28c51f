"""The release tables against the defaults that real clients and brokers report."""
