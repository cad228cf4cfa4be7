"""`review`: questions about names and sentences, their answers, and the local page that asks them."""
