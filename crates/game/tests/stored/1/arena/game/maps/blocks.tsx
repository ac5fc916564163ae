<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="blocks" tilewidth="32" tileheight="64" tilecount="15" columns="15">
 <image source="blocks.png" width="480" height="64"/>
 <tile id="0">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="1">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="2">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="3">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="4">
  <properties>
   <property name="height" type="float" value="0.5"/>
  </properties>
 </tile>
 <tile id="5">
  <properties>
   <property name="height" type="float" value="1.0"/>
  </properties>
 </tile>
 <tile id="6">
  <properties>
   <property name="height" type="float" value="0.5"/>
   <property name="slope" value="left"/>
  </properties>
 </tile>
 <tile id="7">
  <properties>
   <property name="height" type="float" value="0.5"/>
   <property name="slope" value="right"/>
  </properties>
 </tile>
 <tile id="8">
  <properties>
   <property name="height" type="float" value="1.0"/>
   <property name="slope" value="left"/>
  </properties>
 </tile>
 <tile id="9">
  <properties>
   <property name="height" type="float" value="2.0"/>
  </properties>
 </tile>
 <tile id="10">
  <properties>
   <property name="height" type="float" value="0.5"/>
  </properties>
 </tile>
 <tile id="11">
  <properties>
   <property name="height" type="float" value="1.0"/>
  </properties>
  <animation>
   <frame tileid="11" duration="110"/>
   <frame tileid="12" duration="110"/>
   <frame tileid="13" duration="110"/>
   <frame tileid="14" duration="110"/>
  </animation>
 </tile>
</tileset>
