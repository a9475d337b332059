<openBVE>
  <Background><Object>hills.b3d</Object></Background>
</openBVE>
