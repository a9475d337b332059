<openBVE>
  <Brightness><Time>09.00</Time><AmbientLight>40, 30, 90</AmbientLight><DirectionalLight>160, 60, 0</DirectionalLight></Brightness>
  <Brightness><Time>14.00</Time><AmbientLight>160, 160, 160</AmbientLight><DirectionalLight>160, 160, 160</DirectionalLight></Brightness>
</openBVE>
