# It sheds its lidar and reaches its floor. A stronger cell then gives more than the pack takes.
/**/bank:
  ros__parameters: {kind: battery_bank, batteries: [pack], policy: priority, floor_percentage: 0.48}
/**/pack:
  ros__parameters: {kind: battery, capacity: 0.1, initial_percentage: 0.52, max_charge_current: 0.1}
/**/cell:
  ros__parameters: {kind: power_source, power: 12.0, fuel_wh: 10.0}
/**/computer:
  ros__parameters: {kind: constant_consumer, power_load: 48.0}
/**/lidar:
  ros__parameters: {kind: constant_consumer, power_load: 24.0, shed_percentage: 0.5}
