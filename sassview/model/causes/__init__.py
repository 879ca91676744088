"""Why a run crashed, raced or hung, as far as its recording shows that."""
