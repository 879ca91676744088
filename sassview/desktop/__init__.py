"""How sassview meets the desktop: its launcher, file associations and system libraries."""

APPLICATION_ID = "org.sassview.sassview"
