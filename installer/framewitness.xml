<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-framewitness-case">
    <comment>Framewitness case</comment>
    <sub-class-of type="application/zip"/>
    <icon name="framewitness"/>
    <glob pattern="*.fwcase"/>
  </mime-type>
</mime-info>
