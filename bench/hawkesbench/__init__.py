"""How long must you watch d event streams to recover exactly who triggers whom?

Every matrix is ``[target, source]``. The public names are listed in ``__init__.pyi`` and load on first use, so that
importing this package is instant.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
