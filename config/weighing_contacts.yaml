# The cells of config/weighing.yaml, read from the plate's contact sensor instead.
# Run it beside weighing.launch.py. It needs ros_gz_interfaces.
/**/contact_cells:
  ros__parameters:
    kind: load_cell_array
    frame_id: plate
    load_cell_names: [front_left, front_right, rear_left, rear_right]
    load_cell_x: [0.3, 0.3, -0.3, -0.3]
    load_cell_y: [0.25, -0.25, 0.25, -0.25]
    load_cell_z: [-0.04, -0.04, -0.04, -0.04]
    compression_only: true
    contacts_topic: plate/contacts
    link_pose: [1.85, 0.0, 0.004, 0.0, 0.0, 3.14159265]
