"""What every feature works with: the installation, its transactions, and who may do what."""
