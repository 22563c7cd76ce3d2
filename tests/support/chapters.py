"""The law files in teaching order. One that is not listed goes last."""

CHAPTERS = ()
