"""The reduced evidence of one source, or of several joined."""

from rca.state.coverage import Coverage
from rca.state.evidence import EvidenceLists
from rca.state.topology import Topology


class Detected(EvidenceLists):
    topology: Topology = Topology()
    coverage: Coverage = Coverage()
