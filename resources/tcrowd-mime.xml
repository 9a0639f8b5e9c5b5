<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tcrowd">
    <comment>T-Crowd project</comment>
    <icon name="tcrowd"/>
    <glob pattern="*.tcrowd"/>
  </mime-type>
</mime-info>
