# With Temporal's defaults, each of an investigation's activities waits for a throttled queue.
history.transferProcessorMaxPollRPS:
  - value: 2000
system.enableActivityEagerExecution:
  - value: true
