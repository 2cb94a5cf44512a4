"""Training a head on a frozen backbone."""
