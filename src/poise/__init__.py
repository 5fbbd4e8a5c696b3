"""Binary recurrent networks that learn by local rules, and tests of criticality.

Names load on first use, so that `import poise` does not wait for numba, pandas or matplotlib. The
stub beside this file lists them.
"""

import lazy_loader

from poise._version import __version__ as __version__

__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)
