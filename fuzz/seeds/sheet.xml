<TextureAtlas imagePath="a.png"><SubTexture name="a1" x="0" y="0" width="3" height="2" rotated="true" frameX="-1" frameY="-1" frameWidth="5" frameHeight="5"/></TextureAtlas>
