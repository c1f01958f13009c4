# A solar rover with two unequal packs. It sheds its lidar at night, and wakes it in the morning.
/**/bank:
  ros__parameters:
    kind: battery_bank
    batteries: [front, rear]
    policy: parallel
    charge_limit_percentage: 0.9

/**/front:
  ros__parameters:
    kind: battery
    preset: generic_li_ion
    series: 7
    parallel: 4
    initial_percentage: 0.7

/**/rear:
  ros__parameters:
    kind: battery
    preset: generic_li_ion
    series: 7
    parallel: 2
    capacity_loss: 0.15
    initial_percentage: 0.6

/**/solar:
  ros__parameters:
    kind: solar_panel
    area: 0.5
    efficiency: 0.22

/**/computer:
  ros__parameters:
    kind: constant_consumer
    power_load: 8.0

/**/lidar:
  ros__parameters:
    kind: constant_consumer
    power_load: 18.0
    shed_percentage: 0.45
    restore_percentage: 0.5

/**/lidar_gate:
  ros__parameters:
    kind: power_gate
    consumer: lidar
    input_topic: scan_raw
    output_topic: scan

/**/wheels:
  ros__parameters:
    kind: cmd_vel_consumer
    power_load_rate_x: 60.0
