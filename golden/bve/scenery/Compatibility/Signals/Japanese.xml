<openBVE>
  <CompatibilitySignals>
    <Signal><Aspect Number="0">Japanese\red.csv</Aspect><Aspect Number="2">Japanese\green.csv</Aspect></Signal>
  </CompatibilitySignals>
</openBVE>
