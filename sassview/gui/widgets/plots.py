"""pyqtgraph, for the modules that plot. A direct import could wait for ever while its loading has paused."""

from sassview.gui.state import plot_loading

plot_loading.finish()

import pyqtgraph as pg  # noqa: E402

__all__ = ["pg"]
