"""A matplotlib backend for charts on screen, which measures each text once for all redraws."""

import codecs
from functools import lru_cache
from typing import Any

from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

_POINTS_PER_INCH = 72
_measured = lru_cache(4096)(text_to_path.get_text_width_height_descent)


class _Renderer(RendererSVG):
    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:
        return _measured(s, prop.copy(), ismath)


class FigureCanvas(FigureCanvasSVG):
    """It serves only under `styled`, where a font's name has one meaning."""

    def print_svg(self, filename: Any, *, metadata: Any = None, **_: Any) -> None:
        (width, height), dpi = self.figure.get_size_inches(), self.figure.dpi
        self.figure.set_dpi(_POINTS_PER_INCH)
        writer = codecs.getwriter("utf-8")(filename)
        across, down = width * _POINTS_PER_INCH, height * _POINTS_PER_INCH
        shapes = _Renderer(across, down, writer, image_dpi=dpi, metadata=metadata)
        # It passes for a renderer by delegation, which the stubs do not know.
        renderer: Any = MixedModeRenderer(self.figure, width, height, dpi, shapes)
        self.figure.draw(renderer)
        shapes.finalize()
