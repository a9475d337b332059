<openBVE>
  <Background><Time>04.00</Time><Texture>dawn.png</Texture></Background>
  <Background><Time>08.00</Time><Texture>day.png</Texture><Repetitions>8</Repetitions></Background>
</openBVE>
