# The numbers that steer a verdict. To change one, repeat its `id` and `value` in a site's catalog.
thresholds:
  - id: clock_error
    value: 30
    unit: seconds
    rule: Two times from different machines may be this far apart and still be the same moment.
