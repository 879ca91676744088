<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-cuda-cubin">
    <comment>CUDA binary</comment>
    <icon name="org.sassview.sassview"/>
    <glob pattern="*.cubin"/>
    <!-- Above the rules for executables, since a cubin is an ELF file too: for machine 190. -->
    <magic priority="80">
      <match type="string" offset="0" value="\177ELF">
        <match type="little16" offset="18" value="190"/>
      </match>
    </magic>
  </mime-type>
  <mime-type type="application/x-cuda-fatbin">
    <comment>CUDA fat binary</comment>
    <icon name="org.sassview.sassview"/>
    <glob pattern="*.fatbin"/>
    <magic priority="80">
      <match type="string" offset="0" value="\x50\xed\x55\xba\x01\x00\x10\x00"/>
    </magic>
  </mime-type>
</mime-info>
