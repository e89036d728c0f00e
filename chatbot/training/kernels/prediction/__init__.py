"""The rest of the word2vec family as one update: the mean of some input rows predicts a word."""
