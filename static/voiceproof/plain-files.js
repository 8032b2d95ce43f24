// Unfold expects every file input to be its own widget, and throws on a plain one.
window.fileInputUpdatePath = () => {};
