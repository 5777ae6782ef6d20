# The stack at a glance: ten times a second, and at each change.
std_msgs/Header header
string robot
string link                  # sim, hardware or bag
string mode
bool walking                 # a policy commands
bool closing                 # the stack is shutting down
string policy
string reserve
string previous              # what a rollback returns to
string fault                 # the first, until the operator starts the robot again
float64 fault_time           # s since the Unix epoch
string[] alarms
int32 pid                    # of the active policy node
int32 standby_pid            # 0 while there is none
float64 rate                 # Hz of usable samples acted on, over the last second
float64 latency              # s, the median of Tick.latency over the last second
float64[] velocity           # commanded vx, vy (m/s) and yaw rate (rad/s)
string velocity_source
string motion                # that is under way
string[] motions             # of the policy
string map                   # the verdict on the map, in words
string scan_pattern          # of the policy, as JSON; empty for a blind one
string[] joint_names
Values[] estimates

string candidate             # a policy that follows, as a shadow or ahead of a swap
string candidate_failure
float64[] candidate_gap      # rad between its targets and the live ones, over about a second
float64 candidate_cost       # s of processor time per tick
