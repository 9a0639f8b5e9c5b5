"""Handing out work to the team."""

from tcrowd_desktop.gui.pages.hand_out.page import HandOutPage

PAGE = HandOutPage
