"""Mail on the edge. It goes by envelope and headers alone; the runner reads the rest."""
