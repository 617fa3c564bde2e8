from .agent import Learned as Learned
from .corrections import Corrections as Corrections
from .network import Network as Network
from .policy import MaskableVertexPolicy as MaskableVertexPolicy
from .policy import VertexPolicy as VertexPolicy
from .training import train as train
