"""Every feature works with these: the installation, its transactions, and who may do what."""
