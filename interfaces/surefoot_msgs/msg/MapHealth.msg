# The elevation node's verdict on the map.
std_msgs/Header header
string health                # ok, no_map, invalid, stale, frozen, holes, noisy or at_odds
string reason
float64 drift                # m taken off the map's heights
