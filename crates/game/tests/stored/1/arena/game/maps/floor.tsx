<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="floor" tilewidth="32" tileheight="16" tilecount="5" columns="5">
 <image source="floor.png" width="160" height="16"/>
</tileset>
