"""A MuJoCo rover that slows down as its pack sags. It needs `pip install mujoco`."""

import mujoco

import sim_power

ROVER = """<mujoco><worldbody><geom type="plane" size="0 0 1"/>
  <body pos="0 0 .1"><freejoint/><geom type="box" size=".2 .12 .03" mass="10"/>
    <geom pos="-.18 0 -.05" size=".05" condim="1" priority="1"/>
    <body pos=".1 .17 0"><joint name="left" axis="0 1 0" damping=".1"/><geom size=".1"/></body>
    <body pos=".1 -.17 0"><joint name="right" axis="0 1 0" damping=".1"/><geom size=".1"/></body>
  </body></worldbody><actuator><motor joint="left"/><motor joint="right"/></actuator></mujoco>"""
PACK = {'preset': 'lg_hg2', 'series': 4, 'initial_percentage': 0.14, 'temperature': 0}
COMPUTER = {'kind': 'constant_consumer', 'power_load': 10}

model = mujoco.MjModel.from_xml_string(ROVER)
data = mujoco.MjData(model)
power = sim_power.PowerSystem({'battery': PACK, 'computer': COMPUTER})
state = power.step(0.0)
for tick in range(30_000):
    speeds = data.actuator_velocity
    torques = (2.0 * (20.0 - speeds)).clip(0.0, 2.5)  # aim at 20 rad/s, which is 2 m/s
    watts = max(torques @ speeds, 0.0) / 0.8 + 1.5 * torques @ torques  # work, and copper loss
    spare = max(0.9 * state.max_power_w - state.loads_w['computer'], 0.0)  # it sags in a step too
    share = min(spare / watts, 1.0) if watts else 0.0
    data.ctrl = share * torques + 0.5 * (speeds.mean() - speeds)  # and steer straight
    power.draw('motors', share * watts)
    mujoco.mj_step(model, data)
    state = power.step(model.opt.timestep)
    if tick % 5_000 == 4_999:
        print(f'{state.time_s:3.0f} s  {0.1 * speeds.mean():.2f} m/s  {state.voltage_v:.2f} V')
print(f'used {power.summary()["energy_wh"]:.2f} Wh; cut-off: {state.cutoff}')
