"""Running the Claude CLI: guarded, sandboxed, capped and never orphaned."""
