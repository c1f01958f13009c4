# A small vehicle with one Blue Robotics T200. The thruster's figures are the maker's, at 16 V;
# the pack, the electronics and the drag are examples.
/**/battery:
  ros__parameters:
    kind: battery
    capacity: 18.0
    constant_coef: 16.8
    linear_coef: -4.0
    resistance: 0.02
    technology: LION
    num_cells: 4

/**/electronics:
  ros__parameters:
    kind: constant_consumer
    power_load: 10.0

/**/thruster:
  ros__parameters:
    kind: thruster_consumer
    # Fitted to Blue Robotics' table of September 2019: RMSE 1.0% and 1.9% of peak power.
    power_coefficient: 0.997
    reverse_power_coefficient: 1.449
    max_thrust_cmd: 51.5
    min_thrust_cmd: -40.2
    xUabsU: -20.0
