"""Word2vec's two tables on a device, and the feeding of text to a kernel that updates them."""
