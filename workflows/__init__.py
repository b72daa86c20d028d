"""Order, routing, loop bounds and retry policies. Deterministic, with no I/O."""
