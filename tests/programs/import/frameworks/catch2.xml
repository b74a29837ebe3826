<?xml version="1.0" encoding="UTF-8"?>
<Catch name="t">
  <Group name="t">
    <TestCase name="plain" filename="t.cc" line="6">
      <OverallResult success="true"/>
    </TestCase>
    <TestCase name="fib" filename="t.cc" line="7">
      <BenchmarkResults name="ten 10" samples="5" resamples="10" iterations="176" clockResolution="34.184" estimatedDuration="171600">
        <!--All values in nano seconds-->
        <mean value="193.511" lowerBound="193.477" upperBound="193.557" ci="0.95"/>
        <standardDeviation value="0.0454545" lowerBound="0.0278351" upperBound="0.0508197" ci="0.95"/>
        <outliers variance="0.16" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
      </BenchmarkResults>
      <Section name="deep" filename="t.cc" line="7">
        <BenchmarkResults name="a rather long name that has to be wrapped over the lines &lt;&amp;>" samples="5" resamples="10" iterations="17" clockResolution="34.184" estimatedDuration="171020">
          <!--All values in nano seconds-->
          <mean value="2015.52" lowerBound="2005.61" upperBound="2018.82" ci="0.95"/>
          <standardDeviation value="10.4509" lowerBound="7.52137" upperBound="14.7581" ci="0.95"/>
          <outliers variance="0.16" lowMild="0" lowSevere="1" highMild="0" highSevere="1"/>
        </BenchmarkResults>
        <OverallResults successes="0" failures="0" expectedFailures="0"/>
      </Section>
      <OverallResult success="true"/>
    </TestCase>
    <TestCase name="gen" filename="t.cc" line="8">
      <BenchmarkResults name="n" samples="5" resamples="10" iterations="1621" clockResolution="34.184" estimatedDuration="170205">
        <!--All values in nano seconds-->
        <mean value="22.4981" lowerBound="20.7226" upperBound="26.0394" ci="0.95"/>
        <standardDeviation value="3.54492" lowerBound="0.0135864" upperBound="4.34456" ci="0.95"/>
        <outliers variance="0.379861" lowMild="0" lowSevere="0" highMild="0" highSevere="1"/>
      </BenchmarkResults>
      <BenchmarkResults name="n" samples="5" resamples="10" iterations="68" clockResolution="34.184" estimatedDuration="172040">
        <!--All values in nano seconds-->
        <mean value="486.682" lowerBound="486.15" upperBound="487.244" ci="0.95"/>
        <standardDeviation value="1.46772" lowerBound="1.32909" upperBound="1.59217" ci="0.95"/>
        <outliers variance="0.16" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
      </BenchmarkResults>
      <OverallResult success="true"/>
    </TestCase>
    <TestCase name="throws" filename="t.cc" line="9">
      <BenchmarkResults name="good" samples="5" resamples="10" iterations="1651" clockResolution="34.184" estimatedDuration="165100">
        <!--All values in nano seconds-->
        <mean value="22.1294" lowerBound="21.0886" upperBound="22.9663" ci="0.95"/>
        <standardDeviation value="1.92098" lowerBound="0.322956" upperBound="2.29678" ci="0.95"/>
        <outliers variance="0.183412" lowMild="0" lowSevere="0" highMild="0" highSevere="1"/>
      </BenchmarkResults>
      <BenchmarkResults name="bad">
        <failed message="boom"/>
      </BenchmarkResults>
      <OverallResult success="true"/>
    </TestCase>
    <TestCase name="before" filename="t.cc" line="10">
      <Expression success="false" type="REQUIRE" filename="t.cc" line="10">
        <Original>
          fib(3)==7
        </Original>
        <Expanded>
          2 == 7
        </Expanded>
      </Expression>
      <OverallResult success="false"/>
    </TestCase>
    <TestCase name="after" filename="t.cc" line="11">
      <BenchmarkResults name="ran" samples="5" resamples="10" iterations="2233" clockResolution="34.184" estimatedDuration="167475">
        <!--All values in nano seconds-->
        <mean value="19.3682" lowerBound="18.777" upperBound="20.6528" ci="0.95"/>
        <standardDeviation value="1.87" lowerBound="1.47632" upperBound="2.16966" ci="0.95"/>
        <outliers variance="0.186591" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
      </BenchmarkResults>
      <Expression success="false" type="CHECK" filename="t.cc" line="11">
        <Original>
          fib(3)==7
        </Original>
        <Expanded>
          2 == 7
        </Expanded>
      </Expression>
      <OverallResult success="false"/>
    </TestCase>
    <TestCase name="crash" filename="t.cc" line="12">
      <BenchmarkResults name="segv">
        <FatalErrorCondition filename="t.cc" line="12">
          SIGSEGV - Segmentation violation signal
        </FatalErrorCondition>
        <OverallResult success="false"/>
      </BenchmarkResults>
      <OverallResults successes="1" failures="3" expectedFailures="0"/>
      <OverallResultsCases successes="4" failures="3" expectedFailures="0"/>
    </TestCase>
    <OverallResults successes="1" failures="3" expectedFailures="0"/>
    <OverallResultsCases successes="4" failures="3" expectedFailures="0"/>
  </Group>