"""Reading word lists as people save them."""
