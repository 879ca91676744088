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
  <mime-type type="application/x-cuda-core">
    <comment>CUDA core dump</comment>
    <icon name="org.sassview.sassview"/>
    <glob pattern="*.nvcudmp"/>
    <sub-class-of type="application/x-core"/>
    <!-- Above the rule for cubins: e_type is 4, for a core file. -->
    <magic priority="85">
      <match type="string" offset="0" value="\177ELF">
        <match type="little32" offset="16" value="0x00be0004"/>
      </match>
    </magic>
  </mime-type>
  <mime-type type="application/x-nsight-compute-report">
    <comment>Nsight Compute report</comment>
    <icon name="org.sassview.sassview"/>
    <glob pattern="*.ncu-rep"/>
    <glob pattern="*.ncu-repz"/>
    <magic priority="80">
      <match type="string" offset="0" value="NVR\0"/>
    </magic>
  </mime-type>
</mime-info>
