from .component import Component as Component
from .function import Model as Model
from .galaxy import HostDust as HostDust
from .jet import Jet as Jet
from .parameter import Parameter as Parameter
from .screens import Calibration as Calibration
