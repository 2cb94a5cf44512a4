"""One camera on a shared network: what is held between the network's answers."""
