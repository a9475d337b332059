<openBVE>
  <Train>
    <Car><Object>../Object/car.animated</Object></Car>
    <Car><Object>../Object/car.animated</Object></Car>
  </Train>
</openBVE>
