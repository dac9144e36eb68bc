"""The learning management systems. To add one, write its module and list it here."""

from mlcourse.lms.blackboard import Blackboard
from mlcourse.lms.brightspace import Brightspace
from mlcourse.lms.canvas import Canvas
from mlcourse.lms.interface import Lms
from mlcourse.lms.moodle import Moodle

SYSTEMS: dict[str, Lms] = {
    lms.name: lms for lms in (Canvas(), Moodle(), Blackboard(), Brightspace())
}
