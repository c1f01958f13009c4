/ramp/battery:
  ros__parameters:
    kind: battery
    mode: voltage_ramp
    initial_voltage: 27.0
    voltage_drop_per_second: 0.0003
    voltage_charge_per_second: 0.002

/timer/battery:
  ros__parameters:
    kind: battery
    mode: simple_discharge
    total_capacity: 90000.0
    drain_rate: 4.0

/store/battery:
  ros__parameters:
    kind: battery
    mode: energy
    total_capacity: 900000.0
    capacity_on_start: 800000.0
    charge_rate: 300.0
