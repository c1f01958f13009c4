"""What RViz and Nav2's docking server are shown."""

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from pytest import approx
from visualization_msgs.msg import Marker, MarkerArray

from support.graph import odometry
from support.packs import P

DETECTOR = {'pose_source': 'odometry', 'dock_poses': [2.0, 1.0, 0.0], 'tolerance': 0.1}


def place(graph, poses, **where):
    graph.set_time(graph.time + 0.1)
    message = odometry(graph.time, **where)
    message.header.frame_id = 'world'
    graph.send(poses, message)


def shown(recording, node, wanted=lambda markers: True):
    return recording.next(lambda m: m.markers[0].ns == node and wanted(m.markers)).markers


def test_the_bar_is_as_full_as_the_battery_and_turns_red(graph):
    graph.run({'battery': {**P, 'initial_percentage': 0.75, 'marker_frame': 'r1/base_link'}})
    markers = graph.record(MarkerArray, 'power/markers')
    outline, bar, text = shown(markers, '/battery')
    assert (bar.scale.z / outline.scale.z, text.text) == (approx(0.75), '75%')
    assert bar.color.g > bar.color.r
    assert {each.header.frame_id for each in (outline, bar, text)} == {'r1/base_link'}
    assert len({each.id for each in (outline, bar, text)}) == 3

    assert graph.set('battery', set_percentage=0.0).successful
    _, bar, text = shown(markers, '/battery', lambda found: found[-1].text.startswith('0%'))
    assert bar.color.r > bar.color.g
    assert bar.scale.z > 0

    assert graph.set('battery', present=False).successful
    shown(markers, '/battery', lambda found: found[-1].text == 'absent')


def test_a_dock_shows_its_contacts_and_tolerance_and_turns_green(graph):
    graph.run({'dock_detector': DETECTOR})
    markers = graph.record(MarkerArray, 'power/markers')
    poses = graph.publisher(Odometry, 'ground_truth/odom')
    place(graph, poses, x=0.5)
    contacts, disc = shown(markers, '/dock_detector')
    assert (contacts.pose.position.x, contacts.pose.position.y) == (2, 1)
    assert (disc.type, disc.scale.x, disc.header.frame_id) == (Marker.CYLINDER, 0.2, 'world')
    assert disc.color.b > disc.color.g

    assert graph.set('dock_detector', markers_in_base_frame=True).successful
    contacts, _ = shown(markers, '/dock_detector', lambda m: m[0].header.frame_id == 'base_link')
    assert contacts.pose.position.x == 1.5
    place(graph, poses, x=2, y=1)
    shown(markers, '/dock_detector', lambda found: found[1].color.g > found[1].color.b)


def test_the_tag_is_published_only_when_asked_for_and_with_the_time_of_its_pose(graph):
    graph.run({'dock_detector': DETECTOR})
    tags = graph.record(PoseStamped, 'detected_dock_pose')
    poses = graph.publisher(Odometry, 'ground_truth/odom')
    place(graph, poses, x=1, y=0.8)
    assert graph.node.count_publishers('detected_dock_pose') == 0
    assert graph.set('dock_detector', publish_detected_pose=True).successful
    tag = tags.now()
    assert tag.header.frame_id == 'base_link'
    assert (tag.pose.position.x, tag.pose.position.y) == approx((1.21, 0.2))
