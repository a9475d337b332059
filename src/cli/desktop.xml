<?xml version="1.0" encoding="UTF-8"?>
<!-- Other formats end in .x, .mdl and .b3d too, so those go by content alone. *.mdx must be claimed, or it stays a Sega ROM. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="model/x-total-annihilation-3do">
    <comment>Total Annihilation model</comment>
    <glob pattern="*.3do"/>
  </mime-type>
  <mime-type type="model/x-spring-s3o">
    <comment>Spring model</comment>
    <glob pattern="*.s3o"/>
    <magic priority="60"><match type="string" offset="0" value="Spring unit"/></magic>
  </mime-type>
  <mime-type type="application/vnd.x">
    <comment>DirectX model</comment>
    <magic priority="60"><match type="string" offset="0" value="xof 03"/></magic>
  </mime-type>
  <mime-type type="model/x-warcraft3-mdx">
    <comment>Warcraft III model</comment>
    <glob pattern="*.mdx"/>
    <magic priority="60"><match type="string" offset="0" value="MDLX"/></magic>
  </mime-type>
  <mime-type type="model/x-warcraft3-mdl">
    <comment>Warcraft III text model</comment>
    <magic priority="60"><match type="string" offset="0:1024" value="Version {"><match type="string" offset="0:1056" value="FormatVersion"/></match></magic>
  </mime-type>
  <mime-type type="model/x-wow-wmo">
    <comment>World of Warcraft building</comment>
    <glob pattern="*.wmo"/>
    <magic priority="60"><match type="string" offset="0" value="REVM"><match type="string" offset="12" value="DHOM"/></match></magic>
  </mime-type>
  <mime-type type="model/x-wow-m2">
    <comment>World of Warcraft model</comment>
    <glob pattern="*.m2"/>
    <magic priority="60"><match type="string" offset="0" value="MD20"/><match type="string" offset="0" value="MD21"/></magic>
  </mime-type>
  <mime-type type="model/x-openbve-b3d">
    <comment>OpenBVE object</comment>
    <magic priority="60"><match type="string" offset="0:1024" value="[MeshBuilder]"/><match type="string" offset="0:1024" value="[meshbuilder]"/></magic>
  </mime-type>
  <mime-type type="model/x-openbve-animated">
    <comment>OpenBVE animated object</comment>
    <glob pattern="*.animated"/>
  </mime-type>
</mime-info>
