"""Real hosts, a real runner and a scripted model, all on loopback."""
