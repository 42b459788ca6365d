from .cohort.alterations import Alterations as Alterations
from .cohort.alterations import discretize as discretize
from .cohort.cohort import Cohort as Cohort
from .errors import Cancelled as Cancelled
from .errors import InputError as InputError
from .settings import Settings as Settings
