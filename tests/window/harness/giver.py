"""Another program on the desktop: it copies an image to the clipboard, and has files to drag from its window.

Usage: giver.py IMAGE FILE...
"""

import sys

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, GdkPixbuf, GLib, Gtk

image, *files = sys.argv[1:]
Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD).set_image(GdkPixbuf.Pixbuf.new_from_file(image))

window = Gtk.Window(type=Gtk.WindowType.POPUP, default_width=100, default_height=100)
window.move(1800, 1090)
window.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
window.drag_source_add_uri_targets()
window.connect("drag-data-get", lambda _window, _drag, data, *_: data.set_uris([*map(GLib.filename_to_uri, files)]))
window.connect("drag-data-get", lambda *_: print("asked", flush=True))
window.connect("map-event", lambda *_: print("ready", flush=True))
window.show()
Gtk.main()
